"""Bufferizing some ops and leaving the rest."""
