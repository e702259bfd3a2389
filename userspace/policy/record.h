/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lists of a loaded image as they were read, on disk, for `why`, `export` and --dry-run, and
 * for a change that keeps some of them. Neither a verdict nor the guard depends on a record.
 */
#pragma once

#include "image/image.h"
#include "image/sizing.h"
#include "lists/list.h"

/* All zero is closed. The arrays of its lists lie in the mapped file, in groups. */
struct record {
	struct vec lists; /* struct list */
	void *mapping;
	size_t bytes;
};

/*
 * Leaves out the keys that @approx keeps only as Bloom bits, unless the lists are the configured
 * ones: `update` takes one that fails to read from here. A failure is only reported.
 */
void record_write(const struct bw_header *image, const struct vec *lists,
		  const struct approx_request *approx);

/* Leaves @record without lists if @image, which may be NULL, has no readable record. */
void record_open(struct record *record, const struct bw_header *image);

/* The same, by the image's seed. It gives the lists before a cut, too. */
void record_open_seed(struct record *record, uint64_t seed);

/*
 * A local file has no last good copy, so the small ones have a second record in the image itself,
 * which no full disk can lose. This appends that to a newly built image, and returns where it is.
 */
struct bw_extent record_embed(struct image *image, const struct vec *lists);

/* @record may outlast @image. */
void record_open_embedded(struct record *record, const struct bw_view *image,
			  struct bw_extent extent);

/* The items from @first up to @end. */
struct run {
	size_t first;
	size_t end;
};

/* One group of @list, which is one of a record's. See lists/groups.h. */
struct run record_group(const struct list *list, enum shape shape, uint32_t group);

void record_close(struct record *record);
#define AUTO_RECORD __attribute__((cleanup(record_close)))

/* Removes all records but those of two images, each of which may be NULL. */
void records_prune(const struct bw_header *keep, const struct bw_header *keep_too);
