// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "client/file.h"
#include "image/migrate.h"

static size_t image_bytes(const struct bw_view *image)
{
	return (size_t)image->lines * BW_LINE_BYTES;
}

__u64 bw_file_checksum(const struct bw_view *image)
{
	const size_t before = offsetof(struct bw_header, checksum), after = before + sizeof(__u64);
	const char *bytes = (const char *)image->base;
	const __u64 zero = 0;
	XXH3_state_t state;

	XXH3_INITSTATE(&state);
	XXH3_64bits_reset(&state);
	XXH3_64bits_update(&state, bytes, before);
	XXH3_64bits_update(&state, &zero, sizeof(zero));
	XXH3_64bits_update(&state, bytes + after, image_bytes(image) - after);
	return XXH3_64bits_digest(&state);
}

/* -EMSGSIZE if the file ends first. */
static int read_exactly(int fd, void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got = read(fd, (char *)buffer + done, size - done);

		if (got > 0)
			done += got;
		else if (!got)
			return -EMSGSIZE;
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

static int read_header(int fd, struct bw_header *header)
{
	const int err = read_exactly(fd, header, sizeof(*header));
	struct stat file;

	if (err && err != -EMSGSIZE)
		return err;
	if (header->magic != BW_IMAGE_MAGIC)
		return -EMEDIUMTYPE;
	if (err)
		return err;
	if (header->version < OLDEST_IMAGE_VERSION || header->version > BW_IMAGE_VERSION)
		return -EPROTONOSUPPORT;
	if (!header->lines || header->lines % BW_PAGE_LINES || header->lines > BW_IMAGE_LINES_MAX)
		return -EMSGSIZE;
	if (fstat(fd, &file))
		return -errno;
	if (S_ISREG(file.st_mode) && file.st_size != (off_t)header->lines * BW_LINE_BYTES)
		return -EMSGSIZE;
	return 0;
}

static int read_image(int fd, struct bw_view *out)
{
	struct bw_header header = { 0 }, *copy;
	struct bw_view image;
	int err = read_header(fd, &header);
	char extra;

	if (err)
		return err;
	image.lines = header.lines;
	copy = mmap(NULL, image_bytes(&image), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	if (copy == MAP_FAILED)
		return -errno;
	madvise(copy, image_bytes(&image), MADV_HUGEPAGE);
	image.base = (const void *)copy;
	*copy = header;

	err = read_exactly(fd, copy + 1, image_bytes(&image) - sizeof(header));
	if (!err && !read_exactly(fd, &extra, 1))
		err = -EMSGSIZE;
	if (!err && bw_file_checksum(&image) != header.checksum)
		err = -EBADMSG;
	if (!err && header.version == BW_IMAGE_VERSION) {
		*out = image;
		return 0;
	}
	err = err ?: image_migrate(&image, out);
	bw_file_free(&image);
	return err;
}

int bw_file_read(const char *path, struct bw_view *image)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = read_image(fd, image);
	close(fd);
	return err;
}

void bw_file_free(struct bw_view *image)
{
	if (image->base)
		munmap((void *)image->base, image_bytes(image));
	*image = (struct bw_view){ NULL, 0 };
}

const char *bw_file_strerror(int err)
{
	switch (-err) {
	case EMEDIUMTYPE:
		return "not a filter file; `bloomwall build` makes one";
	case EPROTONOSUPPORT:
		return "a filter file of another version; build it again with this release";
	case EMSGSIZE:
		return "the filter file is cut short or has the wrong size; copy or build it again";
	case EBADMSG:
		return "the filter file is damaged (wrong checksum); copy or build it again";
	default:
		return strerror(-err);
	}
}
