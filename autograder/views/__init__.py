"""Pages and notebooks for people. They are made from the store, and nothing is learnt from them."""
