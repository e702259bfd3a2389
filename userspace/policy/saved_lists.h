/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lists of a loaded image as they were read, on disk, for `why`, `export` and --dry-run, and
 * for a change that keeps some of them. Neither a verdict nor the guard depends on them.
 */
#pragma once

#include "image/image.h"
#include "image/sizing.h"
#include "lists/list.h"

/* All zero is closed. The arrays of its lists lie in the mapped file, in groups. */
struct saved_lists {
	struct vec lists; /* struct list */
	void *mapping;
	size_t bytes;
};

/*
 * Leaves out the keys that @approx keeps only as Bloom bits, unless the lists are the configured
 * ones: `update` takes one that fails to read from here. A failure is only reported.
 */
void saved_lists_write(const struct bw_header *image, const struct vec *lists,
		       const struct approx_request *approx);

/* Leaves @saved without lists if @image, which may be NULL, has no readable file. */
void saved_lists_open(struct saved_lists *saved, const struct bw_header *image);

/* The same, by the image's seed. It gives the lists before a cut, too. */
void saved_lists_open_seed(struct saved_lists *saved, uint64_t seed);

/*
 * A local file has no last good copy, so the small ones have a second copy in the image itself,
 * which no full disk can lose. This appends that to a newly built image, and returns where it is.
 */
struct bw_extent saved_lists_embed(struct image *image, const struct vec *lists);

/* @saved may outlast @image. */
void saved_lists_open_embedded(struct saved_lists *saved, const struct bw_view *image,
			       struct bw_extent extent);

/* The items from @first up to @end. */
struct run {
	size_t first;
	size_t end;
};

/* One group of @list, which is a saved one. See lists/groups.h. */
struct run saved_lists_group(const struct list *list, enum shape shape, uint32_t group);

void saved_lists_close(struct saved_lists *saved);

/* Removes all such files but those of two images, each of which may be NULL. */
void saved_lists_prune(const struct bw_header *keep, const struct bw_header *keep_too);
