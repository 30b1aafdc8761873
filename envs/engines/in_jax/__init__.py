"""The JAX engine: one match as pure functions, which `vmap` makes into many."""
