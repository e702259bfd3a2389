// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/load.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "links/attach.h"
#include "kernel/counts.h"
#include "kernel/device.h"
#include "policy/record.h"
#include "host/spared.h"
#include "policy/summary.h"
#include "policy/trial.h"

struct load {
	const struct load_request *request;
	struct instance instance; /* closed in a dry run with nothing loaded */
	struct mapped old_map;
	struct bw_view old;
	struct image image; /* empty if the lists in force stay as they are */
	struct build_notes notes;
	struct allowances allowances;
	struct vec links;
	const struct link *link;
};

static void load_free(struct load *load)
{
	mapped_close(&load->old_map);
	instance_close(&load->instance);
	image_free(&load->image);
	allowances_free(&load->allowances);
	vec_free(&load->links);
}

static bool replaces_lists(const struct load_request *request)
{
	return request->lists || request->filter_file;
}

/* The slow part, which needs no lock. */
static int compile(struct load *load)
{
	const struct load_request *request = load->request;

	if (request->lists)
		return image_build(&load->image, request->lists, &request->approx, &load->notes);
	if (request->filter_file)
		image_copy(&load->image, request->filter_file,
			   bw_view_header(request->filter_file)->portable_lines);
	return 0;
}

static int open_current(struct load *load)
{
	if (load->request->dry_run ? instance_try_open(&load->instance, INSTANCE_READ) < 0 :
				     trial_open_settled(&load->instance, INSTANCE_CREATE))
		return -1;
	if (load->instance.state && slot_open(&load->instance, BW_SLOT_LISTS, &load->old_map))
		return -1;
	load->old = mapped_view(&load->old_map);
	return 0;
}

static int check_origin(const struct load *load)
{
	if (!load->request->keep_by_hand || !load->instance.state)
		return 0;
	if (trial_time_left(&load->instance))
		return fail(
			"a change is on trial, so the lists stay as they are; run `bloomwall confirm` or let it expire");
	if (lists_are_by_hand(bw_view_header(&load->old)))
		return fail(
			"the lists in force were loaded by hand, so they stay; `bloomwall load` with no LIST returns to the configured ones");
	return 0;
}

/* A list from a filter file has no entries to look at, so the file is taken as it was built. */
static int check_lists(const struct load *load)
{
	AUTO_RECORD struct record record = { 0 };

	if (load->request->force || !load->request->lists)
		return 0;
	record_open(&record, bw_view_header(&load->old));
	return record_guard(&record, &load->old, load->request->lists);
}

/* All interfaces share the lists, which `attach IFACE LIST` does not look like it changes. */
static int check_other_links(const struct load *load)
{
	const struct bw_view fresh = image_view(&load->image);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(&load->old, &infos);
	const struct link *other;

	if (!replaces_lists(load->request) || load->request->force)
		return 0;
	vec_for_each(other, &load->links)
		for (uint32_t i = 0; other != load->link && other->owner == OWNER_US && i < count;
		     i++)
			if (!view_find_list(&fresh, infos[i].name))
				return fail(
					"this would take the list %s away from %s, as all interfaces share one set; name every list, attach with no LIST, or use `load`",
					infos[i].name, other->name);
	return 0;
}

static int check_link(struct load *load)
{
	if (!load->request->interface)
		return 0;
	if (links_read(&load->instance, &load->links))
		return -1;
	load->link = links_find(&load->links, load->request->interface);
	if (!load->link || link_check(load->link, load->request->mode))
		return -1;
	return check_other_links(load);
}

static int gather_allowances(struct load *load)
{
	const struct allowances *allowlist = load->request->allowlist;
	const struct allowance *allowance;

	if (allowlist)
		vec_for_each(allowance, &allowlist->items)
			allowances_add(&load->allowances, allowance,
				       allowance_source(allowlist, allowance));
	else
		allowances_read(&load->allowances, &load->old, BW_ALLOW_LISTED);
	return spared_for_load(&load->allowances, load->request->at_boot);
}

static bool vec_equal(const struct vec *a, const struct vec *b, size_t size)
{
	return a->count == b->count && (!a->count || !memcmp(a->items, b->items, a->count * size));
}

static bool allowances_are_in_force(const struct load *load)
{
	AUTO_ALLOWANCES struct allowances old = { 0 };

	allowances_read(&old, &load->old, BW_ALLOW_LISTED);
	allowances_read(&old, &load->old, BW_ALLOW_SPARED);
	return vec_equal(&old.items, &load->allowances.items, sizeof(struct allowance)) &&
	       vec_equal(&old.sources, &load->allowances.sources, 1);
}

/* Adds the host's own part to the new lists or, if that part changes, to a copy of the old. */
static int localise(struct load *load)
{
	const struct load_request *request = load->request;
	const struct bw_header *old = bw_view_header(&load->old);

	if (!replaces_lists(request) && !request->allowlist && !old)
		return 0;
	if (gather_allowances(load))
		return -1;
	if (replaces_lists(request))
		image_header(&load->image)->origin = request->origin;
	else if (!old)
		image_start(&load->image);
	else if (request->dry_run || !allowances_are_in_force(load))
		image_copy(&load->image, &load->old, old->portable_lines);
	return load->image.lines.count ? image_set_allowances(&load->image, &load->allowances) : 0;
}

static void read_ephemeral_ports(struct bw_state *state)
{
	FILE *file = fopen("/proc/sys/net/ipv4/ip_local_port_range", "re");

	if (file && fscanf(file, "%hu %hu", &state->ephemeral_first, &state->ephemeral_last) != 2)
		state->ephemeral_last = 0;
	if (file)
		fclose(file);
}

static void prune_records(const struct load *load, const struct mapped *in_force)
{
	AUTO_MAPPED struct mapped prior = { 0 };

	if (!trial_open_prior(&load->instance, &prior))
		records_prune((const void *)in_force->base, (const void *)prior.base);
}

/* Everything that can fail for want of memory, and all that goes to disk, before the swap. */
static int stage(struct load *load, struct mapped *map)
{
	AUTO_FREE struct counts *counts = must_calloc(1, sizeof(*counts));
	AUTO_FREE char *folder = instance_file("");
	struct bw_header *header = image_header(&load->image);
	const struct bw_view view = image_view(&load->image);

	if (counts_read(&load->instance, counts))
		return -1;
	counts_assign(counts, load->image.lines.items, &load->old);
	header->generation = ++load->instance.state->generations;
	if (mapped_copy(map, BW_SLOT_LISTS, &view))
		return -1;
	directory_make(folder, 0700);
	/* First, or each of a series of killed loads would leave its record. */
	prune_records(load, &load->old_map);
	if (load->request->lists)
		record_write(header, load->request->lists, &load->request->approx);
	return 0;
}

/*
 * A new attachment comes before the swap, since it is the step that a driver may refuse. A program
 * that is already there is replaced in the same way, so that an upgrade leaves no gap.
 */
static int commit(struct load *load, const struct mapped *map)
{
	const struct load_request *request = load->request;
	const struct instance *instance = &load->instance;
	const bool was_on_trial = trial_time_left(instance);
	const uint32_t new_link = load->link && !load->link->owner ? load->link->index : 0;

	spared_remember(&load->allowances);
	read_ephemeral_ports(instance->state);
	if (request->trial && trial_begin(instance, request->trial, new_link))
		return -1;
	if ((load->link && link_attach(instance, load->link, request->mode)) ||
	    (map->base && slot_publish(instance, BW_SLOT_LISTS, map))) {
		if (!was_on_trial)
			trial_confirm(instance);
		return -1;
	}
	if (!map->base)
		device_bind(instance, false);
	if (request->trial) {
		/* The time to confirm counts from now, however long the swap took. */
		instance->state->trial_until = bw_now() + request->trial;
	} else if (was_on_trial && replaces_lists(request)) {
		trial_confirm(instance);
		say("this load ends the trial that was running; nothing will be undone");
	}
	return 0;
}

static int apply(struct load *load, struct mapped *map)
{
	const int result = (load->image.lines.count ? stage(load, map) : 0) ?: commit(load, map);

	prune_records(load, result || !map->base ? &load->old_map : map);
	return result;
}

static void summarise(const struct load *load, size_t bytes)
{
	const struct load_request *request = load->request;
	const struct bw_view fresh = image_view(&load->image);

	if (request->dry_run)
		summary_changes(&load->old, &fresh, request->lists);
	else if (replaces_lists(request))
		summary_loaded(&load->old, &fresh, bytes);
	else if (!load->old.base)
		say("no lists are loaded yet; `bloomwall load LIST...` loads some");
	if (request->allowlist || (fresh.base && request->dry_run))
		summary_allowlist(&load->allowances, !request->allowlist);
	if (fresh.base && (replaces_lists(request) || request->dry_run))
		summary_cautions(&fresh, &load->notes, &load->allowances);
	if (request->dry_run && load->link)
		report("would attach to %s", load->link->name);
	if (request->dry_run)
		report("dry run: nothing was changed");
	else if (request->trial)
		report("on trial: run `bloomwall confirm` within %s, or this is undone",
		       duration_format(request->trial).text);
}

int load_run(const struct load_request *request)
{
	struct load load __attribute__((cleanup(load_free))) = { .request = request };
	AUTO_MAPPED struct mapped map = { 0 };

	if (compile(&load) || open_current(&load) || check_origin(&load) || check_lists(&load) ||
	    check_link(&load) || localise(&load))
		return -1;
	if (!request->dry_run && apply(&load, &map))
		return -1;
	if (load.instance.state)
		instance_unlock(&load.instance);
	summarise(&load, map.bytes);
	return 0;
}

int load_preview(const struct load_request *request, struct image *image)
{
	struct load load __attribute__((cleanup(load_free))) = { .request = request };

	if (compile(&load) || localise(&load))
		return -1;
	*image = load.image;
	load.image = (struct image){ 0 };
	return 0;
}
