// Moves one tile: the stretch of a transfer that one block takes at a time.
#pragma once
#include "control_block.cuh"
#include "combine.cuh"

constexpr int MOVER_THREADS = 256;
constexpr int ROW_BYTES = MOVER_THREADS * sizeof(Pack);

// How many rows of a copy are loaded before the first is stored. No tile of a copy has more.
constexpr int COPY_ROWS = 4;

struct Tile {
  int bytes;
  int width;
  char* const* buffers;
  long long start;
  int sources;
  int destinations;
  int type;
  int reduction;

  __device__ char* source(int index) const {
    return (char*)__ldg((const unsigned long long*)buffers + index) + start;
  }
  __device__ char* destination(int index) const { return source(sources + index); }
};

// Loads leave the first cache to the tables. Stores ask the second not to keep them.
__device__ inline Pack loadPack(const char* from) { return __ldcg((const Pack*)from); }
__device__ inline void storePack(char* to, Pack pack) { __stcs((Pack*)to, pack); }

__device__ inline Pack loadElement(const char* from, int width) {
  unsigned long long bits = width == 1   ? *(const unsigned char*)from
                            : width == 2 ? *(const unsigned short*)from
                            : width == 4 ? *(const unsigned*)from
                                         : *(const unsigned long long*)from;
  return Pack{unsigned(bits), unsigned(bits >> 32), 0, 0};
}

__device__ inline void storeElement(char* to, Pack pack, int width) {
  if (width == 1) *(unsigned char*)to = pack.x;
  else if (width == 2) *(unsigned short*)to = pack.x;
  else if (width == 4) *(unsigned*)to = pack.x;
  else *(uint2*)to = uint2{pack.x, pack.y};
}

__device__ inline void copyTile(const Tile& tile) {
  int at = threadIdx.x * sizeof(Pack);
  const char* source = tile.source(0) + at;
  Pack rows[COPY_ROWS];
#pragma unroll
  for (int row = 0; row < COPY_ROWS; row++) {
    if (at + row * ROW_BYTES < tile.bytes) rows[row] = loadPack(source + row * ROW_BYTES);
  }
#pragma unroll 2
  for (int index = 0; index < tile.destinations; index++) {
    char* destination = tile.destination(index) + at;
#pragma unroll
    for (int row = 0; row < COPY_ROWS; row++) {
      if (at + row * ROW_BYTES < tile.bytes) storePack(destination + row * ROW_BYTES, rows[row]);
    }
  }
}

__device__ inline void loadBatch(Pack (&packs)[BATCH], const Tile& tile, int first, int at) {
  if (tile.width == sizeof(Pack)) {
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (first + i < tile.sources) packs[i] = loadPack(tile.source(first + i) + at);
    }
  } else {
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (first + i < tile.sources) packs[i] = loadElement(tile.source(first + i) + at, tile.width);
    }
  }
}

__device__ inline void reduceTile(const Tile& tile) {
#pragma unroll 1
  for (int at = threadIdx.x * tile.width; at < tile.bytes; at += MOVER_THREADS * tile.width) {
    Pack result;
#pragma unroll 1
    for (int first = 0; first < tile.sources; first += BATCH) {
      Pack packs[BATCH];
      loadBatch(packs, tile, first, at);
      if (first == 0) result = packs[0];
      if (tile.sources > 1) {
        result = combine(result, packs, first == 0, tile.sources - first, tile.type, tile.reduction);
      }
    }
    if (tile.width == sizeof(Pack)) {
#pragma unroll 4
      for (int i = 0; i < tile.destinations; i++) storePack(tile.destination(i) + at, result);
    } else {
#pragma unroll 1
      for (int i = 0; i < tile.destinations; i++) storeElement(tile.destination(i) + at, result, tile.width);
    }
  }
}

// Brings a tile into the second cache. Tiling.java says why.
__device__ inline void prefetchTile(const Tile& tile) {
  constexpr int SECTOR = 32;
  for (int at = threadIdx.x * SECTOR; at < tile.bytes; at += MOVER_THREADS * SECTOR) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(tile.source(0) + at));
  }
}

__device__ inline void move(const Tile& tile) {
  if (tile.destinations == 0) prefetchTile(tile);
  else if (tile.sources == 1 && tile.width == sizeof(Pack)) copyTile(tile);
  else reduceTile(tile);
}

// The transfer that holds a tile. Transfers are mostly alike, so the search starts from a guess.
__device__ inline int findTransfer(const Match& match, int tile) {
  auto startsBy = [&](int index) { return __ldg(&match.transfers[index].firstTile) <= tile; };
  int last = match.transferCount - 1;
  int guess = min(last, (int)(__fdividef(tile, match.tiles) * match.transferCount));
  int low = max(guess - 2, 0);
  int high = min(guess + 2, last);
  bool tooHigh = !startsBy(low);
  bool tooLow = startsBy(high);
  if (tooHigh) low = 0;
  if (tooLow) high = last;
  while (low < high) {
    int middle = (low + high + 1) / 2;
    if (startsBy(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

__device__ inline Tile locate(const Match& match, int number) {
  if (match.transferCount == 0) return Tile{};
  const Transfer transfer = match.transfers[findTransfer(match, number)];
  asm volatile("prefetch.global.L1 [%0];" ::"l"(transfer.buffers));
  long long start = (long long)(number - transfer.firstTile) * transfer.tileBytes;
  int bytes = min((long long)transfer.tileBytes, transfer.bytes - start);
  return {bytes, transfer.width, transfer.buffers, start, transfer.sources, transfer.destinations,
          match.type, match.reduction};
}
