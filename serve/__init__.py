"""Scanning trees and answering HTTP requests."""
