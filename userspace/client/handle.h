/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Inside a handle. A lookup takes no lock and writes nothing shared: it checks that the mappings
 * are current, reads them, and then checks that no other thread replaced them meanwhile.
 */
#pragma once

#include "client/bloomwall.h"
#include "client/shape.h"
#include "client/window.h"

/* A word in a mapping, and what it read before the images were mapped. */
struct bw_watch {
	const __u64 *word;
	__u64 seen;
};

struct bw_mapped {
	struct bw_filter filter;
	struct bw_watch swaps;
	struct bw_watch binds;
	const struct bw_client_shape *shape;
};

struct bloomwall {
	unsigned long version; /* odd while @mapped is changing, or not to be trusted */
	struct bw_mapped mapped;
	int device;	 /* or -1 */
	char *directory; /* of the pins, or NULL */
	struct bw_view file;

	struct bw_window window[BLOOMWALL_REGIONS];
	__u64 awaited;	/* the last swap that a process with no privilege waited for */
	__u64 retry_at; /* until when a device that could not be mapped is left alone */
};

/* One thing to ask, either of mapped images or of the device. Both return 0 or a negative errno. */
struct bw_question {
	int (*of_filter)(const struct bw_filter *filter, void *context);
	int (*of_device)(int device, void *context);
};

/* Each brings the windows of its source up to date, and sets the watches that it has. */
int bw_device_map(struct bloomwall *handle, struct bw_mapped *mapped);
int bw_pins_map(struct bloomwall *handle, struct bw_mapped *mapped);

int bw_ask_after_remap(struct bloomwall *handle, const struct bw_question *question, void *context);

static inline struct bw_watch bw_watch_start(const struct bw_window *window)
{
	const __u64 *word = (const void *)window->view.base;

	return (struct bw_watch){ word, BW_ACQUIRE(*word) };
}

BW_INLINE bool bw_watch_holds(struct bw_watch watch)
{
	return BW_ACQUIRE(*watch.word) == watch.seen;
}

/* Read this first. No odd version holds. */
BW_INLINE unsigned long bw_version(const struct bloomwall *handle)
{
	return BW_ACQUIRE(handle->version) & ~1UL;
}

BW_INLINE bool bw_version_holds(const struct bloomwall *handle, unsigned long version)
{
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return BW_RELAXED(handle->version) == version;
}

BW_INLINE struct bw_watch bw_watch_read(const struct bw_watch *watch)
{
	return (struct bw_watch){ BW_RELAXED(watch->word), BW_RELAXED(watch->seen) };
}

/* Whether @filter is current. What is read from it counts if bw_version_holds() afterwards. */
BW_INLINE bool bw_read_begin(const struct bloomwall *handle, unsigned long version,
			     struct bw_filter *filter)
{
	const struct bw_mapped *mapped = &handle->mapped;
	struct bw_watch swaps, binds;

	*filter = (struct bw_filter){ 0 };
#pragma GCC unroll 2
	for (int slot = 0; slot < (BW_HAS(LIVE) ? BW_SLOTS : BW_SLOT_LIVE); slot++)
		filter->slot[slot] =
			(struct bw_view){ BW_RELAXED(mapped->filter.slot[slot].base),
					  BW_RELAXED(mapped->filter.slot[slot].lines) };
	swaps = bw_watch_read(&mapped->swaps);
	binds = bw_watch_read(&mapped->binds);
	return bw_watch_holds(swaps) && bw_watch_holds(binds) && bw_version_holds(handle, version);
}

/* @question may be asked more than once, and of nonsense before the last time. */
BW_INLINE int bw_ask(struct bloomwall *handle, const struct bw_question *question, void *context)
{
	const unsigned long version = bw_version(handle);
	struct bw_filter filter;

	if (BW_LIKELY(bw_read_begin(handle, version, &filter))) {
		const int err = question->of_filter(&filter, context);

		if (BW_LIKELY(bw_version_holds(handle, version)))
			return err;
	}
	return bw_ask_after_remap(handle, question, context);
}
