// Hecate's stations inside an ordinary ns-3 program: a convoy passes a roadside unit on 802.11p.
// To use them in yours, copy HecateApplication.
//
//   c++ -std=c++17 convoy.cc -o convoy $(pkg-config --cflags --libs hecate)
//       -lns3-wifi -lns3-mobility -lns3-propagation -lns3-network -lns3-core
//   ./convoy --suite=hecc2 --vehicles=12 --seconds=20

#include <hecate.h>
#include <ns3/application.h>
#include <ns3/boolean.h>
#include <ns3/command-line.h>
#include <ns3/constant-velocity-mobility-model.h>
#include <ns3/double.h>
#include <ns3/frame-exchange-manager.h>
#include <ns3/node-container.h>
#include <ns3/rng-seed-manager.h>
#include <ns3/simulator.h>
#include <ns3/string.h>
#include <ns3/wifi-mac.h>
#include <ns3/wifi-net-device.h>
#include <ns3/yans-wifi-helper.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using namespace ns3;

namespace {

// Stations need Unix time. Here the simulation starts with the year 2026.
constexpr uint64_t kEpochNs = 1'767'225'600ULL * 1'000'000'000;
constexpr uint16_t kEtherType = 0x88b5;

std::map<std::string, uint64_t> counts;

void Require(HecateStatus status) {
  if (status == HECATE_OK) return;
  std::cerr << "error: " << hecate_last_error() << "\n";
  std::exit(1);
}

uint64_t UnixNs(Time time) { return kEpochNs + time.GetNanoSeconds(); }

// Runs one station on a Wi-Fi device, from `start` to `stop`.
class HecateApplication : public Application {
 public:
  HecateApplication(HecateDeployment* deployment, uint32_t role, Ptr<NetDevice> device, Time start,
                    Time stop)
      : device_(DynamicCast<WifiNetDevice>(device)) {
    uint8_t address[6];
    Mac48Address::ConvertFrom(device->GetAddress()).CopyTo(address);
    Require(hecate_station_new(deployment, role, address, UnixNs(start), UnixNs(stop), &station_));
    SetStartTime(start);
    SetStopTime(stop);
    // Only a promiscuous handler is told the frame's destination.
    device->GetNode()->RegisterProtocolHandler(MakeCallback(&HecateApplication::Receive, this),
                                               kEtherType, device, true);
  }

  ~HecateApplication() override { hecate_station_free(station_); }

 private:
  void StartApplication() override {
    running_ = true;
    const HecateMoment moment = Moment();
    Require(hecate_station_start(station_, &moment));
    Obey();
  }

  void StopApplication() override { running_ = false; }

  void Receive(Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address& from,
               const Address& to, NetDevice::PacketType type) {
    if (!running_ || (type == NetDevice::PACKET_OTHERHOST && !promiscuous_)) return;
    uint8_t sender[6], receiver[6];
    Mac48Address::ConvertFrom(from).CopyTo(sender);
    Mac48Address::ConvertFrom(to).CopyTo(receiver);
    std::vector<uint8_t> bytes(packet->GetSize());
    packet->CopyData(bytes.data(), bytes.size());
    const HecateMoment moment = Moment();
    Require(
        hecate_station_receive(station_, &moment, sender, receiver, bytes.data(), bytes.size()));
    Obey();
  }

  void Expire(uint64_t token) {
    if (!running_) return;
    const HecateMoment moment = Moment();
    Require(hecate_station_timer(station_, &moment, token));
    Obey();
  }

  HecateMoment Moment() const {
    const auto mobility = GetNode()->GetObject<MobilityModel>();
    const Vector at = mobility->GetPosition(), velocity = mobility->GetVelocity();
    return {UnixNs(Simulator::Now()), at.x, at.y, velocity.x, velocity.y};
  }

  // Does what the station asked for during its last event.
  void Obey() {
    const uint64_t now = UnixNs(Simulator::Now());
    for (HecateOutput output; hecate_station_next(station_, &output);) {
      Mac48Address address;
      address.CopyFrom(output.address);
      switch (output.kind) {
        case HECATE_SEND:
          device_->Send(Create<Packet>(output.payload, output.payload_length), address, kEtherType);
          counts[std::string("sent ") + output.name]++;
          break;
        case HECATE_SET_TIMER:
          Simulator::Schedule(NanoSeconds(std::max(output.time_ns, now) - now),
                              &HecateApplication::Expire, this, output.value);
          break;
        case HECATE_CHANGE_ADDRESS:
          device_->SetAddress(address);
          device_->GetMac()->GetFrameExchangeManager()->SetAddress(address);
          break;
        case HECATE_SET_PROMISCUOUS:
          promiscuous_ = output.value;
          break;
        case HECATE_NOTE:
          counts[std::string(output.name) + (*output.detail ? " " : "") + output.detail]++;
          break;
      }
    }
  }

  Ptr<WifiNetDevice> device_;
  HecateStation* station_ = nullptr;
  bool running_ = false;
  bool promiscuous_ = false;
};

NetDeviceContainer InstallRadios(const NodeContainer& nodes) {
  YansWifiChannelHelper channel;
  channel.SetPropagationDelay("ns3::ConstantSpeedPropagationDelayModel");
  channel.AddPropagationLoss("ns3::FriisPropagationLossModel", "Frequency", DoubleValue(5.9e9));
  YansWifiPhyHelper phy;
  phy.SetChannel(channel.Create());
  phy.Set("ChannelSettings", StringValue("{178, 10, BAND_5GHZ, 0}"));
  phy.Set("TxPowerStart", DoubleValue(20));
  phy.Set("TxPowerEnd", DoubleValue(20));
  WifiMacHelper mac;
  mac.SetType("ns3::AdhocWifiMac", "QosSupported", BooleanValue(true));
  WifiHelper wifi;
  wifi.SetStandard(WIFI_STANDARD_80211p);
  const StringValue rate("OfdmRate6MbpsBW10MHz");
  wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager", "DataMode", rate, "ControlMode",
                               rate, "NonUnicastMode", rate);
  return wifi.Install(phy, mac, nodes);
}

}  // namespace

int main(int argc, char** argv) {
  std::string name = "hecc2", settings = "{}";
  uint32_t vehicles = 12;
  double seconds = 20;
  CommandLine options;
  options.AddValue("suite", "The cryptography", name);
  options.AddValue("settings", "The protocol's settings, as JSON", settings);
  options.AddValue("vehicles", "The length of the convoy", vehicles);
  options.AddValue("seconds", "How long to simulate", seconds);
  options.Parse(argc, argv);

  HecateSuite* suite;
  HecateDeployment* deployment;
  const uint64_t seed = RngSeedManager::GetRun();
  Require(hecate_suite_new(name.c_str(), &suite));
  Require(hecate_deployment_new(suite, settings.c_str(), &seed, &deployment));

  NodeContainer nodes;
  nodes.Create(1 + vehicles);
  const NetDeviceContainer devices = InstallRadios(nodes);
  for (uint32_t i = 0; i <= vehicles; i++) {
    const bool roadside = i == 0;
    const auto mobility = CreateObject<ConstantVelocityMobilityModel>();
    mobility->SetPosition(roadside ? Vector(0, 10, 5) : Vector(-20.0 * i, 0, 1.5));
    mobility->SetVelocity(Vector(roadside ? 0 : 14, 0, 0));
    nodes.Get(i)->AggregateObject(mobility);
    nodes.Get(i)->AddApplication(
        CreateObject<HecateApplication>(deployment, roadside ? HECATE_ROADSIDE : HECATE_VEHICLE,
                                        devices.Get(i), Seconds(0), Seconds(seconds)));
  }
  hecate_deployment_free(deployment);
  hecate_suite_free(suite);

  Simulator::Stop(Seconds(seconds));
  Simulator::Run();
  Simulator::Destroy();
  for (const auto& [what, count] : counts) std::cout << count << "\t" << what << "\n";
  return 0;
}
