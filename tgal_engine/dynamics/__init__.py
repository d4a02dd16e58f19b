"""What a result says about how communities change."""
