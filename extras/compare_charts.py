"""Forwards to tool_lab/reports/charts.py."""

from tool_lab.reports.charts import *
