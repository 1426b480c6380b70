"""What is in a working tree, and how it got there. Nothing here changes the tree."""
