"""What the data cannot support: glitches, empty directions, imprecise sources."""
