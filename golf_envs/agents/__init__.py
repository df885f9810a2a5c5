"""Agents: functions of an observation and a mask."""
