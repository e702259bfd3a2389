/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the server makes of a client. */
#pragma once

#include "client/bloomwall.h"
#include "filter/flow.h"

/* If a request gets several admissions, the one that comes last here wins. */
enum admission {
	ADMISSION_GRANTED,
	ADMISSION_UNKNOWN, /* the filter could not be asked */
	ADMISSION_MALFORMED,
	ADMISSION_REFUSED,
};

/* Opens the device and gives up root, or else opens the pins, for which it must stay root. */
int admission_open_filter(struct bloomwall **filter);

/*
 * Sets @client to an address alone. @text may have brackets, a zone or a port, which are ignored.
 */
bool client_parse(const char *text, struct bw_flow *client);

/* Sets @port to 0, for unknown, if @text is empty. */
bool port_parse(const char *text, uint16_t *port);

/*
 * Judges a TCP connection if @client has a destination port, and else its address. With nothing
 * loaded it admits everyone. It logs when the filter fails or recovers.
 */
enum admission admission_of(struct bloomwall *filter, struct bw_flow client);
