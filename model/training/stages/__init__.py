"""What each stage of training learns, and from which batches."""
