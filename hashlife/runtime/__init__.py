"""This package holds what every layer stands on: limits, budgets, memory and safe writing."""
