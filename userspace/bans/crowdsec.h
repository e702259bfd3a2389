/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The lines that crowdsec-custom-bouncer writes under feed_via_stdin: a decision each, in JSON. */
#pragma once

#include "bans/ban.h"

/*
 * As ban_parse(), but @ban's note may need escaping. A decision that is no ban on an address or a
 * range, or that is over, counts as blank.
 */
const char *crowdsec_parse(char *line, struct ban *ban, bool *blank);
