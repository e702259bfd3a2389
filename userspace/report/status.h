/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The forms of `status`. */
#pragma once

#include "policy/snapshot.h"
#include "policy/survey.h"

void status_text(const struct snapshot *snapshot, const struct survey *survey);
void status_json(const struct snapshot *snapshot, const struct survey *survey);

/* For --check: a line for each gap, or an object. */
void gaps_text(const struct survey *survey);
void gaps_json(const struct survey *survey);

/* Prometheus's text format. @snapshot is NULL if nothing is loaded. */
void metrics_print(FILE *out, const struct snapshot *snapshot, const struct survey *survey);

/* Prints the rates every @interval nanoseconds: @count times, or with 0 until it is interrupted. */
int status_watch(uint64_t interval, uint64_t count, bool json);
