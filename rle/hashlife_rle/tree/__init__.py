"""This package holds the quadtree, and the ways to build, measure, cut and list one."""
