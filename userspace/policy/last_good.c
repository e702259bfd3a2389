// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/last_good.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "kernel/instance.h"
#include "kernel/marks.h"
#include "lists/syntax.h"
#include "policy/allowlist.h"
#include "policy/section.h"

#define CONFIG_COPY "config"
#define ALLOWLIST_COPY "allowlist"
#define TRIED "tried"
#define MANIFEST_COPY "accepted"

static bool read_whole(const char *path, struct vec *bytes)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;

	return fd >= 0 && !fstat(fd, &file) &&
	       read(fd, vec_extend(bytes, file.st_size, 1), file.st_size) == file.st_size;
}

static int write_if_different(const char *path, const void *bytes, size_t size)
{
	AUTO_VEC struct vec stored = { 0 };

	if (read_whole(path, &stored) && stored.count == size &&
	    (!size || !memcmp(stored.items, bytes, size)))
		return 0;
	return file_replace(path, bytes, size, true);
}

static void save(const char *name, const void *bytes, size_t size)
{
	AUTO_FREE char *path = instance_file(name), *mark = must_printf(MARK_UNSAVED "%s", name);

	if (!write_if_different(path, bytes, size)) {
		mark_clear(mark);
		return;
	}
	say("cannot write %s for the next boot: %m", path);
	mark_set(mark, last_message());
}

void last_good_save_config(const struct config *config)
{
	save(CONFIG_COPY, config->text, config->text ? strlen(config->text) : 0);
}

void last_good_save_allowlist(const struct allowances *set)
{
	AUTO_VEC struct vec text = { 0 };
	const struct allowance *allowance;

	vec_for_each(allowance, &set->items) {
		const struct entry_text line = entry_format(&allowance->entry);

		vec_append(&text, line.text, strlen(line.text), 1);
		*vec_push(&text, char) = '\n';
	}
	save(ALLOWLIST_COPY, text.items, text.count);
}

void last_good_save_manifest(const struct manifest *manifest)
{
	AUTO_VEC struct vec bytes = manifest_encode(manifest);

	save(MANIFEST_COPY, bytes.items, bytes.count);
}

int last_good_config(struct config *config)
{
	AUTO_FREE char *path = instance_file(CONFIG_COPY);
	FILE *file = fopen(path, "re");
	bool was_muted;
	int result;

	if (!file)
		return -1;
	was_muted = say_mute(true);
	result = config_parse(config, file, path);
	say_mute(was_muted);
	fclose(file);
	return result;
}

int last_good_allowlist(struct allowances *set)
{
	AUTO_FREE char *path = instance_file(ALLOWLIST_COPY);
	const bool was_muted = say_mute(true);
	const int result = allowlist_read(set, path);

	say_mute(was_muted);
	return result;
}

void last_good_manifest(struct manifest *manifest)
{
	AUTO_FREE char *path = instance_file(MANIFEST_COPY);
	AUTO_VEC struct vec bytes = { 0 };

	*manifest = (struct manifest){ 0 };
	if (read_whole(path, &bytes))
		manifest_decode(manifest, bytes.items, bytes.count);
}

void tried_save(const struct config *config)
{
	const uint64_t inputs = config_inputs(config);

	save(TRIED, &inputs, sizeof(inputs));
}

void tried_forget(void)
{
	AUTO_FREE char *path = instance_file(TRIED);

	unlink(path);
	mark_clear(MARK_UNSAVED TRIED);
}

/* If the note could not be written, any configuration may be the one. */
bool tried_matches(const struct config *config)
{
	AUTO_FREE char *path = instance_file(TRIED);
	AUTO_VEC struct vec bytes = { 0 };

	return mark_is_set(MARK_UNSAVED TRIED) ||
	       (read_whole(path, &bytes) && bytes.count == sizeof(uint64_t) &&
		*(const uint64_t *)bytes.items == config_inputs(config));
}
