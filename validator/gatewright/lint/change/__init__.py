"""`lint --base`: what a change brought, found by comparing the working tree with a copy of its base."""
