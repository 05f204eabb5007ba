"""What moves the bodies: one interface, two physics engines and a kinematic one."""
