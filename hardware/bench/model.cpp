// Compiled once for each module, after the `Model` class that Verilator makes of it.
#include "model.h"

#include "Model.h"
#include "Model__Syms.h"

namespace {

struct Context : VerilatedContext {
    explicit Context(int seed) {
        threads(1);
        randReset(2);
        randSeed(seed);
    }
};

struct Bench {
    Context context;
    Model top;
    uint64_t cycles = 0;

    explicit Bench(int seed) : context(seed), top(&context) {}

    void tick() {
        cycles++;
        top.eval();
#ifdef HAS_clk_i
        top.clk_i = 1;
        top.eval();
        top.clk_i = 0;
#endif
    }
};

Bench &bench(void *model) { return *static_cast<Bench *>(model); }

}  // namespace

void *model_new(int seed) {
    auto *model = new Bench(seed);
#define PORT(name) std::memset(static_cast<void *>(&model->top.name), 0, sizeof model->top.name);
#include "ports.inc"
#undef PORT
#ifdef HAS_rst_ni
    model_tick(model, 2);
    model->top.rst_ni = 1;
#endif
    model->top.eval();
    return model;
}

void model_free(void *model) {
    Verilated::threadContextp(&bench(model).context);
    delete &bench(model);
}

void model_settle(void *model) { bench(model).top.eval(); }

void model_tick(void *model, uint32_t cycles) {
    while (cycles-- > 0) bench(model).tick();
}

uint64_t model_time(void *model) { return bench(model).cycles; }

void *model_port(void *model, size_t index) {
#define PORT(name) &bench(model).top.name,
    void *ports[] = {
#include "ports.inc"
    };
    return ports[index];
}

const void *model_state(void *model, size_t *size) {
    const auto *symbols = bench(model).top.rootp->vlSymsp;
    *size = sizeof *symbols;
    return symbols;
}

#ifdef HAS_s_axi_awaddr
int model_read(void *model, uint32_t offset, uint32_t *value) {
    Model &top = bench(model).top;
    top.s_axi_araddr = offset & 0x1ff;
    top.s_axi_arvalid = top.s_axi_rready = 1;
    while (!top.s_axi_arready) bench(model).tick();
    bench(model).tick();
    top.s_axi_arvalid = 0;
    while (!top.s_axi_rvalid) bench(model).tick();
    *value = top.s_axi_rdata;
    int response = top.s_axi_rresp;
    bench(model).tick();
    return response;
}

int model_write(void *model, uint32_t offset, uint32_t value) {
    Model &top = bench(model).top;
    top.s_axi_awaddr = offset & 0x1ff;
    top.s_axi_wdata = value;
    top.s_axi_wstrb = 0xf;
    top.s_axi_awvalid = top.s_axi_wvalid = top.s_axi_bready = 1;
    while (!(top.s_axi_awready && top.s_axi_wready)) bench(model).tick();
    bench(model).tick();
    top.s_axi_awvalid = top.s_axi_wvalid = 0;
    top.s_axi_wdata = 0;
    while (!top.s_axi_bvalid) bench(model).tick();
    int response = top.s_axi_bresp;
    bench(model).tick();
    return response;
}
#endif
