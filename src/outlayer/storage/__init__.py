"""What outlayer keeps between runs: plain data, in files of the user's cache folder."""
