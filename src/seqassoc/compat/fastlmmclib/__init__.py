"""Stands in for the package fastlmmclib."""

from seqassoc.compat.fastlmmclib import quadform

__all__ = ["quadform"]
