"""What a shell command plainly does. A program can do more than its command line shows; the tree shows that later."""
