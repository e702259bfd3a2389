/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A key as a log writes it. */
#pragma once

#include "filter/flow.h"

/* As key_parse(), but an address may have brackets, and a port that is not looked at. */
const char *logged_key_parse(const char *text, size_t length, struct bw_flow *flow);
