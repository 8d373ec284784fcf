"""The values and the state that the handlers of all packages share."""
