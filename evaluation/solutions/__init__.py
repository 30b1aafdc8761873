"""The equilibrium and a policy's true values, as users get them."""
