/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one comparison of the configuration and the host with what the kernel has in force.
 * policy/reconcile.h closes the gaps that need no operator, and `status --check` reports them all.
 */
#pragma once

#include "base/error.h"
#include "links/health.h"
#include "policy/change.h"

enum gap_kind {
	GAP_CONFIG,
	GAP_UNLOADED,
	GAP_UNFINISHED,	  /* a trial is overdue, or a change or an upgrade was killed */
	GAP_NO_INTERFACE, /* a configured one is not there */
	GAP_INTERFACE,	  /* any other that does not filter as it should */
	GAP_UNSPARED,
	GAP_LIST,
	GAP_LIMIT,
	GAP_ALLOWLIST,
	GAP_DISK,
	GAP_MODULE,
	GAP_KINDS,
};

/* What a gap of this kind is about, in one word. */
const char *gap_kind_name(enum gap_kind kind);

struct gap {
	enum gap_kind kind;
	char subject[BW_NAME_BYTES]; /* an interface, a list, a limit or an address; or empty */
	char *text;
};

enum survey_depth {
	SURVEY_HOST, /* interfaces, spared hosts and the trial, which is cheap */
	SURVEY_ALL,
};

/* All zero is empty. */
struct survey {
	struct config
		config; /* for SURVEY_ALL: the file's, or if that is broken, the one in force */
	bool config_is_valid;
	bool is_loaded;
	struct in_force policy;
	struct vec links; /* struct link_report */
	bool zones_are_stale;
	struct vec gaps; /* struct gap */
};

/* It says nothing unless it fails, and holds no lock when it returns. */
int survey_take(struct survey *survey, enum survey_depth depth, struct error *error);

/* Whether @source is in force as a configured list, and not as one that was given by hand. */
bool survey_has_list(const struct survey *survey, const struct config_list *source);

void survey_free(struct survey *survey);
#define AUTO_SURVEY __attribute__((cleanup(survey_free)))
