"""Helpers that the engine, gradcheck, nn and the lessons share."""
