// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/publish.h"

#include "bans/live.h"
#include "base/file.h"
#include "base/message.h"
#include "host/spared.h"
#include "kernel/counts.h"
#include "kernel/device.h"
#include "links/attach.h"
#include "links/egress.h"
#include "policy/trial.h"
#include "links/wanted.h"

static void prune_saved(const struct change *change, const struct mapped *in_force)
{
	AUTO_MAPPED struct mapped prior = { 0 };

	if (!trial_open_prior(&change->instance, &prior))
		saved_lists_prune((const void *)in_force->base, (const void *)prior.base);
}

/* Everything that can fail for want of memory comes before the swap. */
static int stage(struct change *change, struct mapped *map)
{
	AUTO_FREE struct counts *counts = must_calloc(1, sizeof(*counts));
	struct image *image = &change->fresh.image;
	struct bw_header *header = image_header(image);
	const struct bw_view view = image_view(image);

	if (counts_read(&change->instance, counts))
		return -1;
	counts_assign(counts, image->lines.items, &change->old.view);
	header->generation = ++change->instance.state->generations;
	return mapped_copy(map, BW_SLOT_LISTS, &view);
}

/* The same entries may have moved to other lines, or their saved copy may have been lost. */
static void save_lists(const struct change *change)
{
	const struct proposal *fresh = &change->fresh;
	const struct approx_request approx = manifest_approx(&fresh->manifest);
	const struct bw_view view = change_view(change);

	if (!fresh->has_lists || (fresh->saved_is_current && !change->lists_change))
		return;
	/* First, or each of a series of killed loads would leave its file. */
	if (change->old.map.base)
		prune_saved(change, &change->old.map);
	saved_lists_write(bw_view_header(&view), &fresh->lists, &approx);
}

static int detach_again(const struct change *change)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;

	if (links_read(&change->instance, &links))
		return -1;
	link = links_at(&links, change->link->index);
	return link && link->owner == OWNER_US ? link_detach(&change->instance, link) : 0;
}

static int attach(const struct change *change)
{
	return change->link ? link_attach(&change->instance, change->link, change->request.mode) :
			      0;
}

/* Only an egress hook that the change itself calls for can refuse it. The check reports others. */
static int publish_lists(const struct instance *instance, const struct mapped *map)
{
	const struct bw_view image = mapped_view(map);
	const bool failed = map->base && (links_prepare_egress(instance, &image) < 0 ||
					  live_publish_with_lists(instance, map));

	links_sync_egress(instance);
	return failed ? -1 : 0;
}

/*
 * A new attachment comes before the swap, since it is the step that a driver may refuse. An
 * orphaned program is replaced after it, as it filters with its last policy until then.
 */
static int swap(const struct change *change, const struct mapped *map)
{
	const struct load_request *request = &change->request;
	const struct instance *instance = &change->instance;
	const uint32_t new_link =
		change->link && change->link->owner != OWNER_US ? change->link->index : 0;
	const uint64_t deadline = instance->state->trial_until;

	if (request->trial && trial_begin(instance, request->trial, new_link))
		return -1;
	if (change->link && link_program(change->link)->orphaned) {
		if (!publish_lists(instance, map) && !attach(change))
			return 0;
	} else if (!attach(change)) {
		if (!publish_lists(instance, map))
			return 0;
		/* What cannot be detached now is left to the trial's timer. */
		if (new_link && detach_again(change))
			return -1;
	}
	if (request->trial)
		trial_withdraw(instance, deadline, new_link);
	return -1;
}

static void settle_trial(struct change *change)
{
	const struct instance *instance = &change->instance;

	if (change->request.trial) {
		/* The time to confirm counts from now, however long the swap took. */
		instance->state->trial_until = bw_now() + change->request.trial;
	} else if (change->old.on_trial &&
		   (change->fresh.has_lists || change->request.filter_file)) {
		trial_confirm(instance);
		change->changed = true;
		say("this load ends the trial that was running; nothing will be undone");
	}
}

int change_publish(struct change *change)
{
	const struct instance *instance = &change->instance;
	AUTO_FREE char *folder = instance_file("");
	AUTO_MAPPED struct mapped map = { 0 };
	int result;

	if (change->fresh.image.lines.count && stage(change, &map))
		return -1;
	directory_make(folder, 0700);
	save_lists(change);
	spared_remember(&change->spared);
	result = swap(change, &map);
	if (!result) {
		if (!map.base)
			device_bind(instance, false);
		if (!map.base && change->fresh.has_lists)
			manifest_overwrite(&change->fresh.manifest, &change->old.view);
		if (change->link)
			wanted_links_note(change->link, true);
		settle_trial(change);
		change->map_bytes = map.bytes;
	}
	if (map.base || change->old.on_trial)
		prune_saved(change, result || !map.base ? &change->old.map : &map);
	return result;
}
