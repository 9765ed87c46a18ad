"""The control loop. `controller` owns the states; `cycle` takes cocoons from hopper to bin."""
