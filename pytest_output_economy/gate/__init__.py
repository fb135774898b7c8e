"""The baseline, the waivers, the base commit, and the verdict on them."""
