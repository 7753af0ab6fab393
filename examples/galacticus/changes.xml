<?xml version="1.0" encoding="UTF-8"?>
<!-- Filled in by galcal, and applied to quickTest.xml. -->
<changes>
  <change type="update" value="{{wind_velocity}}"
    path="nodeOperator/nodeOperator[@value='stellarFeedbackDisks']/stellarFeedbackOutflows/stellarFeedbackOutflows/velocityCharacteristic"/>
  <change type="update" value="{{wind_exponent}}"
    path="nodeOperator/nodeOperator[@value='stellarFeedbackDisks']/stellarFeedbackOutflows/stellarFeedbackOutflows/exponent"/>
  <change type="update" value="{{reincorporation}}" path="hotHaloOutflowReincorporation/multiplier"/>

  <change type="update" value="{{trees_per_decade}}" path="mergerTreeBuildMasses/treesPerDecade"/>
  <change type="update" value="1.0e15" path="mergerTreeBuildMasses/massTreeMaximum"/>
  <change type="replaceOrAppend" path="randomNumberGenerator">
    <randomNumberGenerator value="GSL"><seed value="{{seed}}"/></randomNumberGenerator>
  </change>

  <change type="replaceOrAppend" path="outputFileName">
    <outputFileName value="{{output}}"/>
  </change>
  <change type="replaceOrAppend" path="outputTimes">
    <outputTimes value="list"><redshifts value="{{redshifts}}"/></outputTimes>
  </change>
</changes>
