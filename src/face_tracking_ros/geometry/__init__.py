"""Poses, cameras, the Candide mesh and warping."""
