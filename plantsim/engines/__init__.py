"""What moves the bodies: one interface, a physics engine and a kinematic one."""
