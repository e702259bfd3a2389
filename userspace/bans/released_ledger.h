/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading the live table of Bloomwall 0.1, to take over an instance that is running. */
#pragma once

#include "bans/ban.h"
#include "base/memory.h"

/* Appends a struct ban, whose strings lie in @table, for each that is in force there. */
void released_ledger_read(const union bw_line *table, struct vec *bans);
