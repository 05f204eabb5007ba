# No signal tells the CNC that its probe is 0.06 s late. It finds the section 1.2 mm too low, and a hole is off by
# that.
format: 1
name: Inspection catches what a late probe spoils
scene: ../small-line.yaml
mode: kinematics
time_limit: 50
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: delay, target: drill_o_probe, by: 0.06}
until: saw.cuts == 1
expect:
  - alarm: none
  - {pieces: rejected, count: 1}
