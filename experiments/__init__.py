"""Example training, the demo, the calibration study and the benchmark. Not part of the wheel."""
