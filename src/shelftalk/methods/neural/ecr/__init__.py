"""ECR: UniCRS, with the emotions that entities were met with."""
