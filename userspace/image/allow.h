/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of an image that belongs to one host: its allowlist and its spared addresses. */
#pragma once

#include "base/error.h"
#include "image/image.h"
#include "lists/entry.h"

struct allowance {
	struct entry entry;
	uint32_t kind;	 /* enum bw_allowance */
	uint32_t line;	 /* in the allow file; if it is spared, a digest of host/vantage.h */
	uint32_t source; /* offset of the file's path, or of the reason for sparing */
};

/* All zero is empty. */
struct allowances {
	struct vec items;
	struct vec sources; /* strings, end to end */
};

/* @allowance->source is replaced by @source. */
void allowances_add(struct allowances *set, const struct allowance *allowance, const char *source);

/* Adds those of one kind that a loaded image has. */
void allowances_read(struct allowances *set, const struct bw_view *view, enum bw_allowance kind);

static inline const char *allowance_source(const struct allowances *set,
					   const struct allowance *allowance)
{
	return (const char *)set->sources.items + allowance->source;
}

/* The first of @set whose source address lies within @entry's, or NULL. */
const struct allowance *allowances_inside(const struct allowances *set, const struct entry *entry);

void allowances_free(struct allowances *set);
#define AUTO_ALLOWANCES __attribute__((cleanup(allowances_free)))

/* Replaces the image's own part with @set. Returns 0 or -1. */
int image_set_allowances(struct image *image, const struct allowances *set, struct error *error);
