"""Line-ups, voting, thresholds and the saved model."""
