/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the server makes of a client's address. */
#pragma once

#include "client/bloomwall.h"

/* Of two verdicts on one request, the later here stands. */
enum verdict {
	VERDICT_ADMIT,
	VERDICT_UNKNOWN, /* the filter could not be asked */
	VERDICT_MALFORMED,
	VERDICT_REFUSE,
};

/* Opens the device and gives up root, or else opens the pins, for which it must stay root. */
int verdict_open_filter(struct bloomwall **filter);

/* With nothing loaded it admits everyone. It logs when the filter fails or recovers. */
enum verdict verdict_on(struct bloomwall *filter, const char *address);
