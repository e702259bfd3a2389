/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A ban as `bans` and `why` put it in JSON. */
#pragma once

#include "lists/ban.h"

void ban_json(const struct ban *ban);
