// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/saved_bans.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "bans/live.h"
#include "bans/ban_stream.h"
#include "kernel/marks.h"

#define MARK_RESTORED "restored_bans"
#define MARK_INCOMPLETE "restored_only_some_bans"
#define BOOT_ID "/proc/sys/kernel/random/boot_id"
#define BOOT_ID_BYTES 36

/* The file's first line, which names the maps that it was saved from. */
struct stamp {
	char text[96];
};

enum saved {
	SAVED_NOTHING,	  /* there is no file */
	SAVED_FROM_OTHER, /* it is still to be restored */
	SAVED_FROM_HERE,  /* the maps are newer than the file */
	SAVED_EMPTY_HERE, /* and it holds no bans */
};

static int stamp_of(int state_fd, struct stamp *stamp)
{
	char boot[BOOT_ID_BYTES + 1] = "";
	struct bpf_map_info map = { 0 };
	uint32_t size = sizeof(map);

	if (file_read_start(BOOT_ID, boot, BOOT_ID_BYTES) < 0)
		return fail("cannot read " BOOT_ID ": %m");
	if (bpf_obj_get_info_by_fd(state_fd, &map, &size))
		return fail("cannot identify the maps: %m");
	snprintf(stamp->text, sizeof(stamp->text), "# saved from map %u of boot %s\n", map.id,
		 boot);
	return 0;
}

static enum saved classify(int fd, const struct stamp *stamp)
{
	const ssize_t length = (ssize_t)strlen(stamp->text);
	struct stamp found;
	ssize_t size;

	if (fd < 0)
		return SAVED_NOTHING;
	size = pread(fd, found.text, length + 1, 0);
	if (size < length || memcmp(found.text, stamp->text, length) != 0)
		return SAVED_FROM_OTHER;
	return size == length ? SAVED_EMPTY_HERE : SAVED_FROM_HERE;
}

static void drop_expired(struct vec *bans)
{
	struct ban *ban, *kept = bans->items;

	vec_for_each(ban, bans)
		if (bw_in_force(ban->until))
			*kept++ = *ban;
	bans->count = kept - (struct ban *)bans->items;
}

/* Returns 0, or -1 if not every line came back. */
static int restore(const struct instance *instance, int fd, const char *path)
{
	struct ban_stream stream = {
		.fd = fd,
		.name = path,
		/* A line that has lost its time counts as expired, not as permanent. */
		.defaults = { .list = BW_LIVE_BAN, .owner = "", .note = "" },
	};
	AUTO_VEC struct vec bans = { 0 };
	struct live_tally tally = { 0 };
	size_t restored;
	int result = 0, more;

	while ((more = ban_stream_read(&stream, &bans)) > 0) {
		drop_expired(&bans);
		result |= live_add(instance, &bans, &tally);
	}
	ban_stream_free(&stream);
	restored = tally.of[LIVE_ADDED];
	if (restored)
		report("restored %zu live %s", restored, entry_or_entries(restored));
	return more < 0 || stream.bad_lines ? -1 : result;
}

/* Saving must go on, and must not overwrite what did not come back. */
static int set_aside(const char *path)
{
	AUTO_FREE char *aside = must_printf("%s.unrestored", path);

	unlink(aside);
	if (link(path, aside))
		return fail("cannot keep %s as %s: %m", path, aside);
	say("not all saved bans came back; mend %s and give it to `bloomwall add -`", aside);
	return 0;
}

static int save(const struct instance *instance, const char *path, const struct stamp *stamp,
		enum saved saved)
{
	AUTO_FREE char *folder = instance_file("");
	AUTO_MAPPED struct mapped table = { 0 };
	struct replacement file;

	if (slot_open(instance, BW_SLOT_LIVE, &table))
		return -1;
	if (!table.base && saved == SAVED_EMPTY_HERE)
		return 0;
	if (!directory_make(folder, 0700) && !replacement_open(&file, path, 0600)) {
		instance_unlock(instance);
		fputs(stamp->text, file.stream);
		live_print(file.stream, &table, true);
		if (!replacement_commit(&file, true))
			return 0;
	}
	return fail("cannot save the live bans in %s: %m", path);
}

static int restore_and_save(const struct instance *instance)
{
	AUTO_FREE char *path = instance_file("bans");
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stamp stamp;
	enum saved saved;
	int result = 0;

	if (fd < 0 && errno != ENOENT)
		return fail("cannot read the saved bans in %s: %m", path);
	if (stamp_of(instance->state_fd, &stamp))
		return -1;
	saved = classify(fd, &stamp);
	/* On a full disk the file keeps its old stamp, and must not bring deleted bans back. */
	if (saved == SAVED_FROM_OTHER && !mark_is(MARK_RESTORED, stamp.text)) {
		if (restore(instance, fd, path))
			mark_set(MARK_INCOMPLETE, stamp.text);
		mark_set(MARK_RESTORED, stamp.text);
	}
	if (mark_is(MARK_INCOMPLETE, stamp.text)) {
		if (set_aside(path))
			return -1;
		mark_clear(MARK_INCOMPLETE);
		result = -1;
	}
	result |= live_tidy(instance);
	return save(instance, path, &stamp, saved) | result;
}

void saved_bans_inherit(const struct instance *instance, int old_state_fd)
{
	AUTO_FREE char *path = instance_file("bans");
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stamp old, own;

	if (!stamp_of(old_state_fd, &old) && !stamp_of(instance->state_fd, &own) &&
	    classify(fd, &old) != SAVED_FROM_OTHER)
		mark_set(MARK_RESTORED, own.text);
}

int saved_bans_sync(const struct instance *instance)
{
	const int result = restore_and_save(instance);

	if (result)
		mark_set(MARK_UNSAVED "bans", last_message());
	else
		mark_clear(MARK_UNSAVED "bans");
	return result;
}
