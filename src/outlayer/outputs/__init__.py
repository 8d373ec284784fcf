"""What layers make of an output on its way to a loss, by their library rows. Every reader of models shares this."""
