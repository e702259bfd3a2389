/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The manifest: what a set of lists was made from, and what the operator accepted of each. It lies
 * in the image's host part, so that the guard needs no file, and a copy on disk serves the next
 * boot.
 */
#pragma once

#include "image/image.h"
#include "image/sizing.h"
#include "policy/coverage.h"

enum facts_flag {
	FACTS_COVERAGE = 1 << 0, /* @accepted is known */
	FACTS_BY_HAND = 1 << 1,	 /* whatever the configuration says, `update` keeps the list */
	FACTS_LEFT_OUT = 1 << 2, /* configured and not in the image; kept for the guard */
	FACTS_ALLOWLIST = 1 << 3,
};

/* It has no padding. A digest of 0 is unknown. */
struct list_facts {
	char name[BW_NAME_BYTES];
	uint64_t inputs;  /* a digest of its section and of that section's files */
	uint64_t content; /* list_digest() */
	uint64_t entries;
	struct coverage accepted;
	uint64_t flags;
};

/* All zero is empty. */
struct manifest {
	struct manifest_head {
		uint64_t magic;
		uint64_t checksum;	   /* of @lists */
		uint64_t seed;		   /* of the image, which names its saved lists */
		uint64_t builder;	   /* builder_digest() */
		struct bw_extent embedded; /* see saved_lists_embed() */
		double approx_rate;
		uint64_t approx_bits;
		uint32_t approx_hashes;
		uint32_t joined_allowances; /* the last so many of the allowlist came from lists */
	} head;
	struct vec lists; /* struct list_facts */
};

static inline struct approx_request manifest_approx(const struct manifest *manifest)
{
	return (struct approx_request){ .rate = manifest->head.approx_rate,
					.bits = manifest->head.approx_bits,
					.hashes = manifest->head.approx_hashes };
}

/* Of a list's entries, in any order and on any lines, and of its options. Never 0. */
uint64_t list_digest(const struct list *list);

/* Tells releases apart, as another may read the same file differently. */
uint64_t builder_digest(void);

/* An image from a filter file has none, and gets one with only its lists' names and sizes. */
void manifest_read(struct manifest *manifest, const struct bw_view *image);

/* Appends it to a host part that was just set. */
void manifest_append(const struct manifest *manifest, struct image *image);

/* That of a loaded image can be overwritten, under the lock, by one of the same size. */
bool manifest_fits(const struct manifest *manifest, const struct bw_view *image);
void manifest_overwrite(const struct manifest *manifest, const struct bw_view *image);

/* To and from bytes. Damaged ones give an empty manifest, and false. */
struct vec manifest_encode(const struct manifest *manifest);
bool manifest_decode(struct manifest *manifest, const void *bytes, size_t size);

/* Whether the list @name is @section's own, or a file of its directory. */
bool name_is_under(const char *name, const char *section);

/* The first list under @section that is in the image, or NULL. */
const struct list_facts *manifest_find_under(const struct manifest *manifest, const char *section);

const struct list_facts *manifest_find(const struct manifest *manifest, const char *name);

bool manifest_is_allowlist(const struct manifest *manifest, const char *name);

/* Whether the two stand for the same verdicts, under the same names. */
bool manifest_same_lists(const struct manifest *a, const struct manifest *b);

void manifest_copy(struct manifest *to, const struct manifest *from);
void manifest_free(struct manifest *manifest);
