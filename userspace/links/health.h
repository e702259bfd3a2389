/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whether packets meet the policy on every interface where they are meant to. */
#pragma once

#include "base/error.h"
#include "links/wanted.h"

/* An interface that runs this instance's program, or should. */
struct link_report {
	char name[LINK_NAME_BYTES];
	const char *mode;    /* NULL if it runs none */
	const char *problem; /* NULL if it filters */
};

enum link_fault_kind {
	LINK_FAULT_ABSENT,    /* a configured interface is not there */
	LINK_FAULT_INTERFACE, /* any other does not filter as it should */
	LINK_FAULT_LIST,      /* a list misses packets of an interface that it names */
};

struct link_fault {
	enum link_fault_kind kind;
	char subject[LINK_NAME_BYTES];
	char *text;
};

/* All zero is empty. */
struct link_health {
	struct vec links;  /* struct link_report */
	struct vec faults; /* struct link_fault */
	/* An interface that is attached, or is to be, needs links_set_zones(). */
	bool zones_are_stale;
};

/* @instance may be closed. */
int links_examine(const struct instance *instance, const struct link_wishes *wishes,
		  struct link_health *health, struct error *error);

void link_health_free(struct link_health *health);
