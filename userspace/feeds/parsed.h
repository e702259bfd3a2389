/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A list on its way from the worker that read it. The receiver trusts none of it. */
#pragma once

#include "lists/list.h"

struct parse_outcome {
	uint64_t refused;
	char messages[16384]; /* what the reader wrote to stderr */
};

void parsed_send(int socket, const struct list *list, const struct parse_outcome *outcome);

/*
 * Adds the entries to @list, which takes either @text keys or addresses. Returns false, and adds
 * nothing, if the answer is cut off, later than @seconds, or anything that no reader would give.
 */
bool parsed_receive(int socket, unsigned int seconds, bool text, struct list *list,
		    struct parse_outcome *outcome);
