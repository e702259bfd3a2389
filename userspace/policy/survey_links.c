// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The part of the survey that is about interfaces. */
#include <bpf/bpf.h>
#include <fts.h>
#include <libgen.h>
#include <net/if_arp.h>

#include "links/stacking.h"
#include "links/zoning.h"
#include "policy/survey.h"
#include "policy/wanted_links.h"

#define PROGRAM_MAPS_MAX 64
#define BPF_MOUNT "/sys/fs/bpf"

static uint32_t pinned_map_id(const char *path)
{
	AUTO_CLOSE const int fd = bpf_obj_get(path);
	struct bpf_map_info info = { 0 };
	uint32_t size = sizeof(info);

	return fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &size) ? 0 : info.id;
}

/* Another instance's program has a map that is pinned somewhere. A leftover has none. */
static bool serves_another_instance(const struct link *link)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(link->xdp.id);
	AUTO_FREE char *pin_dir = must(strdup(instance_pin_dir()));
	char *roots[] = { (char[]){ BPF_MOUNT }, dirname(pin_dir), NULL };
	uint32_t maps[PROGRAM_MAPS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };
	uint32_t size = sizeof(info);
	bool found = false;
	FTS *walk;

	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &size))
		return false;
	if (!strncmp(instance_pin_dir(), BPF_MOUNT, strlen(BPF_MOUNT)))
		roots[1] = NULL;
	walk = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL));
	for (const FTSENT *file; !found && (file = fts_read(walk));) {
		const bool is_ours = !strncmp(file->fts_name, BW_PIN_PREFIX, strlen(BW_PIN_PREFIX));
		const uint32_t id = is_ours ? pinned_map_id(file->fts_path) : 0;

		for (size_t i = 0; id && i < ARRAY_SIZE(maps); i++)
			found |= maps[i] == id;
	}
	fts_close(walk);
	return found;
}

static bool is_named(const struct config *config, const struct link *link)
{
	const char *const *name;

	vec_for_each(name, &config->interfaces)
		if (!interface_is_glob(*name) && if_nametoindex(*name) == link->index)
			return true;
	return false;
}

/* A glob passes over loopback, and over a VLAN or a bond whose packets are seen on another level.
 */
static bool is_matched(const struct config *config, const struct vec *links,
		       const struct link *link)
{
	const struct link *other;

	if (link->type == ARPHRD_LOOPBACK || !config_has_interface(config, link->name))
		return false;
	vec_for_each(other, links) {
		if (stacking_lies_on(link, other) &&
		    (other->owner == OWNER_US || config_has_interface(config, other->name)))
			return false;
		if (stacking_lies_on(other, link) &&
		    (other->owner == OWNER_US || is_named(config, other)))
			return false;
	}
	return true;
}

static const struct wanted_link *note_of(const struct vec *notes, const struct link *link)
{
	const struct wanted_link *note;

	vec_for_each(note, notes)
		if (note->index == link->index ||
		    (note->attached && !strcmp(note->name, link->name)))
			return note;
	return NULL;
}

static struct surveyed_link *add_link(struct survey *survey, const char *name, const char *mode,
				      enum gap_kind kind, const char *problem)
{
	struct surveyed_link *added = vec_push(&survey->links, struct surveyed_link);

	*added = (struct surveyed_link){ .mode = mode };
	snprintf(added->name, sizeof(added->name), "%s", name);
	added->problem = problem ? survey_add(survey, kind, name, "%s", problem) : NULL;
	return added;
}

static void survey_link(struct survey *survey, const struct link *link, bool is_configured,
			const struct wanted_link *note)
{
	const char *mode = link_runs_bloomwall(link) ? link_mode_name(link->mode) : NULL;
	const bool is_wanted = is_configured || (note && note->attached);

	if (link->owner == OWNER_OTHER_MAPS && !is_wanted && serves_another_instance(link))
		return;
	if (is_configured && link->owner == OWNER_US && link->up &&
	    !link_is_in_mode(link, survey->config.mode))
		survey_add(survey, GAP_INTERFACE, link->name,
			   "it is in %s mode, and not in the configured %s mode", mode,
			   link_mode_name(survey->config.mode));
	if (mode)
		add_link(survey, link->name, mode, GAP_INTERFACE, link_problem(link))
			->is_configured = is_configured;
	else if (!is_wanted)
		return;
	else if (wanted_links_are_stopped())
		add_link(survey, link->name, NULL, GAP_INTERFACE,
			 "it is not attached, as the service is stopped");
	else if (note && !note->attached)
		add_link(
			survey, link->name, NULL, GAP_INTERFACE,
			"it was detached by hand, or by the end of a trial; `bloomwall attach` it again");
	else
		add_link(survey, link->name, NULL, is_configured ? GAP_UNATTACHED : GAP_INTERFACE,
			 "it is not attached; `bloomwall attach` it");
}

static bool is_surveyed(const struct survey *survey, const char *name)
{
	const struct surveyed_link *link;

	vec_for_each(link, &survey->links)
		if (!strcmp(link->name, name))
			return true;
	return false;
}

/* A glob may well match nothing for a while, unless that leaves the whole host unfiltered. */
static void survey_missing(struct survey *survey, const struct vec *links, const struct vec *notes)
{
	const bool has_none = !survey->links.count;
	const struct wanted_link *note;
	const char *const *name;

	vec_for_each(name, &survey->config.interfaces)
		if ((interface_is_glob(*name) ? has_none : !if_nametoindex(*name)) &&
		    !is_surveyed(survey, *name))
			add_link(survey, *name, NULL,
				 interface_is_glob(*name) ? GAP_INTERFACE : GAP_NO_INTERFACE,
				 "there is no such interface");
	vec_for_each(note, notes)
		if (note->attached && !links_at(links, note->index) &&
		    !is_surveyed(survey, note->name))
			add_link(
				survey, note->name, NULL, GAP_INTERFACE,
				"it was attached by hand, and is gone; `bloomwall detach` forgets it");
}

/* A glob may match nothing for a while. A name that does is a mistake, or an interface that is
 * missed. */
static bool pattern_is_unfiltered(const char *pattern, const struct vec *links)
{
	bool is_expected = !interface_is_glob(pattern);
	const struct link *link;

	vec_for_each(link, links) {
		const struct zone_interface interface = link_zoning(links, link);

		if (!zone_pattern_matches(pattern, &interface))
			continue;
		if (link->owner == OWNER_US)
			return false;
		is_expected = true;
	}
	return is_expected;
}

static void survey_zone(struct survey *survey, const struct vec *links,
			const struct bw_list_info *list)
{
	struct bw_zone zone = zone_of_list(&survey->policy.view, list);
	char *rest = *zone.patterns ? zone.patterns : NULL;

	for (const char *pattern; (pattern = strsep(&rest, " "));)
		if (pattern_is_unfiltered(pattern, links) && !is_surveyed(survey, pattern))
			survey_add(survey, GAP_LIST, list->name,
				   "it is for the interface %s, and none of that name is attached",
				   pattern);
}

static void survey_zones(struct survey *survey, const struct vec *links)
{
	const struct bw_list_info *lists;
	const uint32_t count = view_lists(&survey->policy.view, &lists);
	const struct link *link;

	vec_for_each(link, links)
		if (link->owner == OWNER_US &&
		    !link_zones_are_current(links, link, &survey->policy.view))
			survey_add(
				survey, GAP_MISZONED, link->name,
				"it gets other lists than their `interfaces` give it; " RECONCILE);
	for (uint32_t i = 0; i < count; i++)
		survey_zone(survey, links, &lists[i]);
}

int survey_links(struct survey *survey, const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 }, notes = { 0 };
	const struct config *config = &survey->config;
	const struct link *link;

	if (links_read(instance, &links))
		return -1;
	wanted_links_read(&notes);
	vec_for_each(link, &links)
		survey_link(survey, link,
			    is_named(config, link) || is_matched(config, &links, link),
			    note_of(&notes, link));
	survey_missing(survey, &links, &notes);
	survey_zones(survey, &links);
	return 0;
}
