// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/state_file.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "kernel/marks.h"
#include "kernel/slot.h"

#define PIN_PREFIX "bloomwall_unsaved_"
#define MARK MARK_UNSAVED "generation"
#define CHECKSUM_BYTES 17

static const char *const names[STATE_KINDS] = { "entries", "generations", "declined", "confirmed" };

static bool has_folder(enum state_kind kind)
{
	return kind == STATE_ENTRIES || kind == STATE_GENERATION;
}

static char *name_of(enum state_kind kind, uint64_t key, char separator)
{
	if (kind == STATE_ENTRIES)
		return must_printf("%s%c%016" PRIx64, names[kind], separator, key);
	if (kind == STATE_GENERATION)
		return must_printf("%s%c%" PRIu64, names[kind], separator, key);
	return must(strdup(names[kind]));
}

static char *path_of(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *name = name_of(kind, key, '/');

	return instance_file(name);
}

static char *pin_of(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *name = name_of(kind, key, '_');

	return must_printf("%s/" PIN_PREFIX "%s", instance_pin_dir(), name);
}

struct checksum {
	char text[CHECKSUM_BYTES + 1];
};

static struct checksum checksum_of(const struct iovec *parts, size_t count)
{
	struct checksum checksum;
	XXH3_state_t state;

	XXH3_64bits_reset(&state);
	for (size_t i = 0; i < count; i++)
		XXH3_64bits_update(&state, parts[i].iov_base, parts[i].iov_len);
	sprintf(checksum.text, "%016" PRIx64 "\n", XXH3_64bits_digest(&state));
	return checksum;
}

/* The map's first line holds the size of the file, which follows. */
static bool open_pinned(struct state_file *file, enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *pin = pin_of(kind, key);
	const int fd = bpf_obj_get(pin);
	struct mapped map;

	if (fd < 0 || mapped_from_fd(&map, fd, &(struct error){ 0 }))
		return false;
	close(map.fd);
	*file = (struct state_file){ (const char *)(map.base + 1),
				     MIN(*(const uint64_t *)map.base, map.bytes - BW_LINE_BYTES),
				     map.base, map.bytes };
	return true;
}

bool state_file_open_unchecked(struct state_file *file, enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *path = path_of(kind, key);

	*file = (struct state_file){ 0 };
	if (open_pinned(file, kind, key))
		return true;
	file->mapping = file_map(path, &file->mapped);
	if (file->mapped < CHECKSUM_BYTES) {
		state_file_close(file);
		return false;
	}
	file->bytes = file->mapping;
	file->size = file->mapped - CHECKSUM_BYTES;
	return true;
}

bool state_file_open(struct state_file *file, enum state_kind kind, uint64_t key)
{
	if (!state_file_open_unchecked(file, kind, key))
		return false;
	/* A pinned file has no checksum. */
	if (file->bytes != file->mapping ||
	    !memcmp(checksum_of(&(struct iovec){ file->mapping, file->size }, 1).text,
		    file->bytes + file->size, CHECKSUM_BYTES))
		return true;
	state_file_close(file);
	return false;
}

void state_file_close(struct state_file *file)
{
	if (file->mapping)
		munmap(file->mapping, file->mapped);
	*file = (struct state_file){ 0 };
}

/* Returns 0, or -1 with errno set. */
static int write_to_disk(enum state_kind kind, uint64_t key, const struct iovec *parts,
			 size_t count)
{
	AUTO_FREE char *folder = instance_file(has_folder(kind) ? names[kind] : "");
	AUTO_FREE char *path = path_of(kind, key), *pin = pin_of(kind, key);
	struct replacement file;

	if (directory_make(folder, 0700) || replacement_open(&file, path, 0600))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (parts[i].iov_len)
			fwrite(parts[i].iov_base, 1, parts[i].iov_len, file.stream);
	fputs(checksum_of(parts, count).text, file.stream);
	if (replacement_commit(&file, true))
		return -1;
	unlink(pin);
	return 0;
}

static void write_to_pin(enum state_kind kind, uint64_t key, const struct iovec *parts,
			 size_t count, struct error *error)
{
	AUTO_FREE char *pin = pin_of(kind, key), *temporary = instance_pin(PIN_PREFIX "part");
	AUTO_MAPPED struct mapped map = { 0 };
	uint64_t size = 0;
	char *at;

	for (size_t i = 0; i < count; i++)
		size += parts[i].iov_len;
	if (mapped_create(&map, BW_SLOT_LISTS, BW_LINE_BYTES + size, error))
		return;
	*(uint64_t *)map.base = size;
	at = (char *)(map.base + 1);
	for (size_t i = 0; i < count; i++)
		if (parts[i].iov_len)
			at = mempcpy(at, parts[i].iov_base, parts[i].iov_len);
	unlink(temporary);
	if (bpf_obj_pin(map.fd, temporary) || rename(temporary, pin))
		error_warn(error, "cannot pin %s: %m", pin);
}

void state_file_write(enum state_kind kind, uint64_t key, const struct iovec *parts, size_t count,
		      struct error *error)
{
	/* The pointer on the disk must never name a generation that is not all there. */
	const bool must_wait = kind == STATE_CONFIRMED && !state_files_flush();
	AUTO_FREE char *folder = instance_file(""), *problem = NULL;

	if (!must_wait && !write_to_disk(kind, key, parts, count))
		return;
	if (!must_wait) {
		problem = must_printf(
			"cannot write to %s: %m; changes take effect all the same, but a reboot would lose them",
			folder);
		if (!mark_is_set(MARK))
			error_warn(error, "%s", problem);
		mark_set(MARK, problem);
	}
	write_to_pin(kind, key, parts, count, error);
}

void state_file_rewrite(enum state_kind kind, uint64_t key, const struct iovec *parts, size_t count)
{
	write_to_disk(kind, key, parts, count);
}

bool state_file_exists(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *path = path_of(kind, key);

	return !access(path, F_OK);
}

/* No entries have the digest 0. */
bool state_files_can_be_written(void)
{
	AUTO_CLOSE const int lock = state_files_lock();
	const bool written = !write_to_disk(STATE_ENTRIES, 0, NULL, 0);

	state_file_remove(STATE_ENTRIES, 0);
	return written;
}

void state_file_remove(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *path = path_of(kind, key), *pin = pin_of(kind, key);

	unlink(path);
	unlink(pin);
}

uint64_t state_file_bytes(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *path = path_of(kind, key);
	struct stat file;

	return stat(path, &file) ? 0 : file.st_blocks * S_BLKSIZE;
}

static void add_keys(struct vec *keys, enum state_kind kind, const char *path, const char *prefix)
{
	AUTO_DIR DIR *folder = opendir(path);

	directory_for_each(entry, folder) {
		const char *rest = entry->d_name + strlen(prefix);

		if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 || *rest == '.')
			continue;
		*vec_push(keys, uint64_t) =
			strtoull(rest + (*rest == '_'), NULL, kind == STATE_ENTRIES ? 16 : 10);
	}
}

static void add_pinned_keys(struct vec *keys, enum state_kind kind)
{
	AUTO_FREE char *prefix = must_printf(PIN_PREFIX "%s", names[kind]);

	add_keys(keys, kind, instance_pin_dir(), prefix);
}

void state_files_list(enum state_kind kind, struct vec *keys)
{
	AUTO_FREE char *folder = instance_file(names[kind]);
	AUTO_VEC struct vec all = { 0 };
	const uint64_t *key;

	add_keys(&all, kind, folder, "");
	add_pinned_keys(&all, kind);
	if (all.count)
		qsort(all.items, all.count, sizeof(*key), compare_u64);
	vec_for_each(key, &all)
		if (key == all.items || key[-1] != *key)
			*vec_push(keys, uint64_t) = *key;
}

bool state_files_are_pending(void)
{
	return mark_is_set(MARK);
}

bool state_file_is_pending(enum state_kind kind, uint64_t key)
{
	AUTO_FREE char *pin = pin_of(kind, key);

	return !access(pin, F_OK);
}

bool state_files_flush(void)
{
	if (!state_files_are_pending())
		return true;
	for (enum state_kind kind = 0; kind < STATE_KINDS; kind++) {
		AUTO_VEC struct vec keys = { 0 };
		const uint64_t *key;

		add_pinned_keys(&keys, kind);
		vec_for_each(key, &keys) {
			AUTO_STATE_FILE struct state_file file = { 0 };

			if (open_pinned(&file, kind, *key) &&
			    write_to_disk(kind, *key,
					  &(struct iovec){ (void *)file.bytes, file.size }, 1))
				return false;
		}
	}
	mark_clear(MARK);
	return true;
}

/* While the lock is held nobody is writing entries, so a temporary file is a killed writer's. */
int state_files_lock(void)
{
	AUTO_FREE char *path = instance_file(names[STATE_ENTRIES]);
	const int lock = directory_lock(path);
	AUTO_DIR DIR *folder = lock < 0 ? NULL : opendir(path);

	directory_for_each(entry, folder)
		if (*entry->d_name == '.' && entry->d_type != DT_DIR)
			unlinkat(lock, entry->d_name, 0);
	return lock;
}

int state_files_remove_all(void)
{
	int error = 0;

	for (enum state_kind kind = STATE_KINDS; kind--;) {
		AUTO_FREE char *path = instance_file(names[kind]);
		AUTO_VEC struct vec keys = { 0 };
		const uint64_t *key;

		add_pinned_keys(&keys, kind);
		vec_for_each(key, &keys)
			state_file_remove(kind, *key);
		if ((has_folder(kind) ? directory_remove(path) : unlink(path)) && errno != ENOENT)
			error = errno;
	}
	errno = error;
	return error ? -1 : 0;
}
