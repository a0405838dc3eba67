// Simulated annealing of an Ising model by single flips, for WebAssembly with 128-bit vectors.
// After a change, run `node scripts/build-annealer.js` and commit kernel.wasm.
//
// Threads share one memory, so this file has no globals and nothing on the stack: all state is in
// the two structures, which memory.ts lays out in the same order.
#include <stdint.h>
#include <wasm_simd128.h>

#define EXPORT(name) __attribute__((export_name(name)))
#define LANES 4
/** Dense rows are padded to a multiple of this, and are visited in tiles of this many variables. */
#define TILE 32
#define MAX_DESCENTS 1000
/** The bits of the float 2^31, and what one step of a float's bits adds to its logarithm. */
#define BITS_OF_2_31 0x4f000000
#define LOG_PER_BIT (0.69314718f / (1 << 23))

__attribute__((import_module("host"), import_name("tick"))) void tick(void);

typedef struct {
  int32_t variable;
  int32_t change;
} Link;

/**
 * A variable's field is h + Σ J·s, as an integer in a unit of its own, so that no rounding builds up.
 * Its gain is −2·s·unit: field × gain is what a flip adds to the energy, and its sign is the spin.
 */
typedef struct {
  int32_t size;
  int32_t padded;
  /** What a variable's rise from −1 to 1 adds to the fields: `rows` if dense, else `links`. */
  const int32_t *rows;
  const int32_t *starts;
  const Link *links;
  const int32_t *biases;
  /** With every spin at −1. */
  const int32_t *fields;
  const float *gains;
  const float *temperatures;
  int32_t sweeps;
  int32_t restarts;
  uint32_t seed;
  int32_t sweeps_per_tick;
  int32_t next_restart;
} Model;

/** One for each thread. */
typedef struct {
  v128_t random;
  double best_energy;
  int32_t best_restart;
  int32_t restarts_done;
  int32_t sweeps_done;
  float *best_gains;
  int32_t *fields;
  float *gains;
  /** The rows of a tile's flips: rises from the front, and falls from the back. */
  const int32_t *flipped[TILE];
} Chain;

static uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bu;
  x = (x ^ (x >> 13)) * 0xc2b2ae35u;

  return x ^ (x >> 16);
}

/** Four xorshift generators. */
static inline v128_t advance(v128_t x) {
  x = wasm_v128_xor(x, wasm_i32x4_shl(x, 13));
  x = wasm_v128_xor(x, wasm_u32x4_shr(x, 17));

  return wasm_v128_xor(x, wasm_i32x4_shl(x, 5));
}

/** The Metropolis limits −T·ln(u), with a float's bits standing for its logarithm. */
static inline v128_t limits_of(v128_t random, v128_t heat) {
  v128_t uniform = wasm_f32x4_convert_i32x4(wasm_u32x4_shr(random, 1));
  v128_t depth = wasm_i32x4_sub(wasm_i32x4_const_splat(BITS_OF_2_31), uniform);

  return wasm_f32x4_mul(wasm_f32x4_convert_i32x4(depth), heat);
}

/** A bit for each of four variables whose flip is within its limit. */
static inline uint32_t accepted(const int32_t *fields, v128_t gains, v128_t limits) {
  v128_t rises = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(wasm_v128_load(fields)), gains);

  return wasm_i32x4_bitmask(wasm_f32x4_lt(rises, limits));
}

/** `step` is 1 for a rise and −1 for a fall. */
static inline void spread_links(const Model *model, int32_t *fields, int variable, int32_t step) {
  const Link *end = model->links + model->starts[variable + 1];

  for (const Link *link = model->links + model->starts[variable]; link < end; link++) {
    fields[link->variable] += step * link->change;
  }
}

/** Adds a tile's flips to the fields from `from` up to `to`, loading and storing each only once. */
static inline void spread_rows(Chain *chain, int rises, int falls, int from, int to) {
  for (int at = from; at < to; at += TILE) {
    v128_t *fields = (v128_t *)(chain->fields + at);
    v128_t sums[TILE / LANES];

#define EACH_VECTOR _Pragma("clang loop unroll(full)") for (int k = 0; k < TILE / LANES; k++)
    EACH_VECTOR sums[k] = fields[k];

    for (int flip = 0; flip < rises; flip++) {
      const v128_t *row = (const v128_t *)(chain->flipped[flip] + at);
      EACH_VECTOR sums[k] = wasm_i32x4_add(sums[k], row[k]);
    }

    for (int flip = TILE - falls; flip < TILE; flip++) {
      const v128_t *row = (const v128_t *)(chain->flipped[flip] + at);
      EACH_VECTOR sums[k] = wasm_i32x4_sub(sums[k], row[k]);
    }

    EACH_VECTOR fields[k] = sums[k];
  }
}

/** Offers each variable one flip. Counts the flips that raised the energy or, at 0, lowered it. */
static inline __attribute__((always_inline)) int sweep_as(const Model *model, Chain *chain,
                                                          float temperature, int dense) {
  const v128_t heat = wasm_f32x4_splat(temperature * LOG_PER_BIT);
  const int padded = model->padded;
  int32_t *fields = chain->fields;
  float *gains = chain->gains;
  v128_t random = chain->random;
  int counted = 0;

  for (int tile = 0; tile < padded; tile += TILE) {
    int rises = 0, falls = 0;

    for (int at = tile; at < tile + TILE; at += LANES) {
      random = advance(random);

      const v128_t limits = limits_of(random, heat);
      const v128_t before = wasm_v128_load(gains + at);

      for (uint32_t lanes = accepted(fields + at, before, limits); lanes != 0;) {
        const int lane = __builtin_ctz(lanes);
        const int variable = at + lane;
        const float gain = gains[variable];
        const int32_t step = gain > 0 ? 1 : -1;

        counted += (temperature == 0) | (fields[variable] * gain > 0);
        gains[variable] = -gain;

        if (dense) {
          // Only this tile's fields are needed at once.
          const int32_t *row = model->rows + variable * padded;
          const v128_t negate = wasm_i32x4_splat(step >> 1);

          EACH_VECTOR {
            v128_t *field = (v128_t *)(fields + tile) + k;
            v128_t change = wasm_v128_xor(((const v128_t *)(row + tile))[k], negate);
            *field = wasm_i32x4_add(*field, wasm_i32x4_sub(change, negate));
          }

          chain->flipped[step > 0 ? rises : TILE - 1 - falls] = row;
          rises += step > 0;
          falls += step < 0;
        } else {
          spread_links(model, fields, variable, step);
        }

        lanes = accepted(fields + at, before, limits) & (~1u << lane);
      }
    }

    if (rises + falls > 0) {
      spread_rows(chain, rises, falls, 0, tile);
      spread_rows(chain, rises, falls, tile + TILE, padded);
    }
  }

  chain->random = random;

  return counted;
}

EXPORT("sweep") int sweep(const Model *model, Chain *chain, float temperature) {
  return model->rows ? sweep_as(model, chain, temperature, 1)
                     : sweep_as(model, chain, temperature, 0);
}

/** Random spins. They and all that follows depend on the seed and the restart, and on no thread. */
EXPORT("start") void start(const Model *model, Chain *chain, int32_t restart) {
  uint32_t key = scramble(scramble(model->seed) + restart);

  chain->random = wasm_u32x4_make(scramble(key + 1) | 1, scramble(key + 2) | 1,
                                  scramble(key + 3) | 1, scramble(key + 4) | 1);

  for (int i = 0; i < model->padded; i++) {
    chain->fields[i] = model->fields[i];
    chain->gains[i] = model->gains[i];
  }

  for (int i = 0; i < model->size; i++) {
    if (scramble(key + 5 + i) & 1) continue;

    chain->gains[i] = -chain->gains[i];

    if (model->rows) {
      chain->flipped[0] = model->rows + i * model->padded;
      spread_rows(chain, 1, 0, 0, model->padded);
    } else {
      spread_links(model, chain->fields, i, 1);
    }
  }
}

/** Up to a positive factor. */
static double energy_of(const Model *model, const Chain *chain) {
  double energy = 0;

  for (int i = 0; i < model->size; i++) {
    energy -= chain->gains[i] * ((double)chain->fields[i] + model->biases[i]);
  }

  return energy;
}

/** Takes restarts until none is left, and keeps the first of the best. */
EXPORT("work") void work(Model *model, Chain *chain) {
  for (;;) {
    const int32_t restart = __atomic_fetch_add(&model->next_restart, 1, __ATOMIC_RELAXED);
    if (restart >= model->restarts) return;

    start(model, chain, restart);

    for (int done = 0, due = 0; done < model->sweeps; done++) {
      if (due-- == 0) {
        chain->sweeps_done = done;
        due = model->sweeps_per_tick;
        tick();
      }

      sweep(model, chain, model->temperatures[done]);
    }

    for (int descents = 0; descents < MAX_DESCENTS && sweep(model, chain, 0) > 0;) descents++;

    const double energy = energy_of(model, chain);

    if (chain->restarts_done == 0 || energy < chain->best_energy) {
      chain->best_energy = energy;
      chain->best_restart = restart;
      for (int i = 0; i < model->size; i++) chain->best_gains[i] = chain->gains[i];
    }

    chain->sweeps_done = 0;
    chain->restarts_done++;
  }
}
