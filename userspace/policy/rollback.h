/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plan that puts an earlier generation in force again, or one of its lists. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

struct rollback {
	uint64_t number;  /* 0 for the one before the last change */
	const char *only; /* the name of a list, or NULL */
	uint64_t taken;	  /* the result: the generation that it went back to */
};

int rollback_change(struct rollback *rollback, struct change *change, struct error *error);
