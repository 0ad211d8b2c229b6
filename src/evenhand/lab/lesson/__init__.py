"""What the chapters' lessons are built from."""
